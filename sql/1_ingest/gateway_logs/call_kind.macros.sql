-- LiteLLM's call type or a span's operation says what a record is. The kind is null if that is missing or unknown.
--   text:    a model that counts tokens answers
--   media:   a model answers that may count images, seconds or pages
--   wrapper: an agent or a chain, which may only add up the calls below it
--   metered: a model call if it has tokens or spend
--   result:  a finished batch or background job, which is paid for once however often it is fetched
--   service: no model runs. It is charged if the gateway gave it a price
--   read:    fetches what an earlier call made and paid for, and may repeat that call's usage
create macro call_kind(operation) as
case
    when operation in ('acompletion', 'aembedding', 'chat') then 'text'
    when regexp_full_match(
        operation,
        '(?i)a?((text_)?completion|embeddings?|(compact_)?responses|anthropic_messages|generate_content(_stream)?|llm)'
    ) then 'text'
    when regexp_full_match(
        operation,
        '(?i)a?(image_(generation|edit)|transcription|speech|rerank(er)?|ocr|decisions|systemone|extraction'
        || '|create_video|video_(generation|remix|edit|extension))'
    ) then 'media'
    when regexp_full_match(operation, '(?i)invoke_(agent|workflow)|plan|agent|chain') then 'wrapper'
    when regexp_full_match(
        operation,
        'a?((litellm\.)?moderation|pass_through_endpoint|llm_passthrough_route|run_thread(_stream)?|create_interaction)'
        || '|_arealtime|_aresponses_websocket|a?(create_)?realtime_\w+'
    ) then 'metered'
    when regexp_full_match(operation, 'a?retrieve_batch|background_response') then 'result'
    when regexp_full_match(
        operation,
        'a?((get|delete|cancel)_(responses|interaction)|list_input_items|get_(assistants|thread|messages)'
        || '|(vector_store_)?file_(retrieve|content|list)|video_(retrieve(_job)?|content|list|get_character)'
        || '|(retrieve|list)_(fine_tuning_job|container(_file)?)s?)|fetch_response|litellm\.responses_management'
    ) then 'read'
    when regexp_full_match(
        operation,
        '(?i)a?(call_mcp_tool|list_mcp_tools|search|query|ingest|send_message(_streaming)?|_?add_message|run_code'
        || '|code_interpreter_tool|file_delete|video_(delete|create_character)|(litellm\.)?vector_store_\w+'
        || '|(create|cancel|delete|upload)_(batch|assistants?|thread|file|fine_tuning_job|container(_file)?|sandbox'
        || '|skill|agent)|execute_tool|retrieval|tool|retriever|guardrail|evaluator|\w+_memory(_store)?)'
    ) then 'service'
end;
create macro is_model_call(kind, has_tokens, has_spend) as
case
    when kind is null or kind in ('text', 'media') then true
    when kind = 'read' then false
    when kind = 'service' then has_spend
    else has_tokens or has_spend
end;

-- A call's role guides the search for other reports of it. LiteLLM serves the last three APIs through another.
create macro role_of(kind, operation) as
case
    when kind in ('result', 'wrapper') then kind
    when kind <> 'text' or operation = 'acompletion' then null
    else nullif(regexp_extract(operation, 'responses|anthropic_messages|generate_content'), '')
end;

-- A 4xx code turns a request away, but 408 and 499 say that one side stopped waiting.
create macro is_rejection(code) as
regexp_full_match(trim(code), '(?i)(http\S* )?4(0[0-79]|[1-8]\d|9[0-8]|xx)([.,]0+)?( .*)?');
-- LiteLLM gives up on a model with 408, and a proxy with 504.
create macro is_timeout(status_or_code) as regexp_matches(status_or_code, '(?i)\b(408|504)\b|time.?out|timed|deadline');
-- A status means success, failure, rejected or unknown. What the gateway's `statuses` declare comes first.
create macro status_kind(status) as
case
    when status is null or status = 'success' then 'success'
    when map_contains(getvariable('statuses'), lower(trim(status))) then getvariable('statuses')[lower(trim(status))]
    when regexp_full_match(
        trim(status),
        '(?i)|success(ful)?|succeed(ed)?|(status_code_)?(ok|unset)|completed?|done|finished|true|t|yes|1(\.0+)?|none'
        || '|null|no.?error|(http\S* )?2(\d\d|xx)([.,]0+)?( .*)?'
    ) then 'success'
    when is_rejection(status) then 'rejected'
    when regexp_full_match(trim(status), '(?i)(http\S* )?[1345](\d\d|xx)([.,]0+)?( .*)?') then 'failure'
    when regexp_matches(
        status,
        '(?i)denied|reject|refus|block|limit|throttl|forbid|unauthori|invalid|exhausted|(too.?many|bad).?request'
    ) then 'rejected'
    when regexp_full_match(
        trim(status), '(?i).*(fail|error|time.?out|timed|cancel|abort|unavailable|deadline).*|false|f|no|0(\.0+)?'
    ) then 'failure'
    else 'unknown'
end;
create macro health_check_team() as 'litellm-internal-health-check';
