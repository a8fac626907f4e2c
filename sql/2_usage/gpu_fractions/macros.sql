-- An annotation is free text. Null unless it is a number above 0 and within the limit.
create macro up_to(text, most) as
case when try_cast(text as double) > 0 and try_cast(text as double) <= most then try_cast(text as double) end;
create macro missing_annotations() as
'KAI or Run:ai shared cards among pods whose annotations are not exported. Give kube-state-metrics '
|| '`--metric-annotations-allowlist=pods=[gpu-fraction,gpu-memory,gpu-fraction-num-devices,runai-allocated-gpus]`, '
|| 'or OpenCost `EMIT_POD_ANNOTATIONS_METRIC=true`.';
