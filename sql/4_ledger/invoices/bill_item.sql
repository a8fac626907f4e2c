-- One row is a bill's seller, service and line item. It says whether their names suggest models or nodes.
with items as (
    select distinct
        item_id,
        bill,
        provider,
        service,
        line_item,
        concat_ws(' ', provider, issuer, bill) as seller,
        coalesce(cloud_of(concat_ws(' ', provider, issuer)), cloud_of(service), cloud_of(bill)) as cloud,
        coalesce(service_category, 'Other') as kind
    from booked_bill
),

judged as (
    select
        *,
        says(service, 'compute|\bec2\b|virtual machine|\bvms?\b|instance|\bgpus?\b|\bnodes?\b') as says_nodes,
        kind not in ('AI and Machine Learning', 'Compute', 'Other')
        or says(
            service,
            'storage|disk|volume|backup|network|transfer|egress|database|support|search|machine learning|sagemaker'
            || '|notebook|textract|rekognition|comprehend|transcribe|translat|polly|speech|vision|document'
        ) as is_something_else
    from items
)

select
    * exclude (kind, says_nodes),
    model_key(line_item) as model_key,
    line_item is not null or coalesce(service = provider || ' API', false) as is_cost_api,
    says(
        service,
        'bedrock|vertex|gemini|openai|foundry|cognitive services|\bai services|generative|genai|claude|\bgpt|llama'
        || '|mistral|\bllms?\b|\bmodels?\b|inference'
    ) or (kind = 'AI and Machine Learning' and not says_nodes and not is_something_else) as sells_models,
    not is_something_else and (says_nodes or cloud is null or service is null) as sells_nodes
from judged
