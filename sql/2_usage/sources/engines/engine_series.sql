-- One row is a series of an inference engine. Those of one server share a `server_id`, and those of one of its
-- data-parallel ranks a `rank_id`. Series with one `counter_id` tell the same, whoever scrapes them and whatever labels
-- they add. Skipped without inference_series.
with described as (
    select engine_label.* replace (if(crowded_pod.server is null, server, list_append(server, port)) as server)
    from engine_label
    left join crowded_pod using (server)
),

-- SGLang can split its counters by labels of the site's choice. Such series come in one scrape.
split as (
    select
        *,
        engine = 'sglang' and count(*) over (
            partition by server, kind, dp_rank, bucket_seconds, part, last_ms, labels_named(label, copy_labels())
        ) > 1 as is_split,
        case
            when is_split then list_filter(map_entries(label), lambda one: not list_contains(copy_labels(), one.key))
        end as own_labels
    from described
)

select
    series_id,
    cluster,
    namespace,
    pod,
    job_id,
    host,
    engine,
    served_name,
    model,
    bucket_seconds,
    nullif(regexp_extract(
        concat_ws(' ', label['engine_type'], label['llm_d_ai_role'], label['role']), '\b(prefill|decode)\b', 1
    ), '') as role,
    case
        when kind <> 'gpu_seconds' then kind
        when regexp_matches(label['category'], 'decode|verify|draft') then 'gpu_decode_seconds'
        when regexp_matches(label['category'], 'extend|prefill') then 'gpu_prefill_seconds'
        when not contains(label['category'], 'idle') then 'gpu_mixed_seconds'
    end as kind,
    dense_rank() over (order by server) as server_id,
    dense_rank() over (order by server, dp_rank) as rank_id,
    dense_rank() over (order by server, dp_rank, split.kind, bucket_seconds, part, own_labels) as counter_id
from split
