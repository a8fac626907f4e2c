-- One row is a stored request of the day whose call may have other reports on another day.
select * from kept_request
where
    case
        when link_key is null then is_near_midnight(started_at, bridge_time()) and may_be_bridged(kept_request)
        when call_role = 'result' then is_chargeable(outcome, output_tokens)
        -- An agent can wait for days before its first call.
        else
            is_near_midnight(started_at, interval 1 hour)
            or (call_role = 'wrapper' and is_chargeable(outcome, output_tokens))
            or link_key in (select earlier_agent.link_key from earlier_agent)
    end
