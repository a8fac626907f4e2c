-- Work that waits for one of these could take any card of the same kind. It takes a row of node_size.
create macro card_kind(size) as coalesce(lower(size.gpu_model), size.node_class);
