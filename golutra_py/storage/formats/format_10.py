"""Keeps each workspace's choices about the sandbox, and in each chain the members that were refused a request.

Members that already work unasked stay unconfined, and are offered the sandbox.
"""

STEP = """
ALTER TABLE workspaces ADD COLUMN sandbox TEXT NOT NULL DEFAULT '{}';
ALTER TABLE chains ADD COLUMN refused TEXT NOT NULL DEFAULT '[]';  -- member ids

UPDATE members SET spec = json_set(spec, '$.sandbox', json('false'))
WHERE json_extract(spec, '$.approval') = 'never';
UPDATE workspaces SET sandbox = json_object('offered', json((
    SELECT json_group_array(id) FROM members
    WHERE workspace_id = workspaces.id AND json_extract(spec, '$.approval') = 'never'
)));
"""
