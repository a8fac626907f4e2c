-- This puts a row's team and namespace in front of the tags in the `text` of its focus_tags.
create macro owner_tags(team, namespace, text) as
left(json_object('team', team, 'namespace', namespace), -1) || if(text = '{}', '}', ',' || substr(text, 2));
