-- JSON: the kind of turn that it asks for.
ALTER TABLE queued ADD COLUMN turn TEXT NOT NULL DEFAULT '{"kind":"answer"}';

-- JSON: the entry at which a turn's step began, and its changes cut at each steering message.
ALTER TABLE steps ADD COLUMN since TEXT NOT NULL DEFAULT 'null';
ALTER TABLE steps ADD COLUMN parts TEXT NOT NULL DEFAULT '[]';
-- The step that it was split off, which it follows in the history.
ALTER TABLE steps ADD COLUMN part_of INTEGER;

UPDATE chats SET digest = json_set(digest, '$.answerOutcome', digest ->> 'lastOutcome');

-- The notices that later turns look for in a log.
UPDATE entries SET entry = json_set(entry, '$.notice', json_object('kind', 'planApproved'))
    WHERE entry ->> 'author' = 'signalbox' AND entry ->> 'text' = 'The person approved the plan.';
UPDATE queued SET message = json_set(message, '$.notice', json_object('kind', 'planApproved'))
    WHERE message ->> 'author' = 'signalbox' AND message ->> 'text' = 'The person approved the plan.';
UPDATE entries
    SET entry = json_set(entry, '$.notice',
                         json_object('kind', 'instructionsUpdated', 'source', substr(entry ->> 'text', 23)))
    WHERE entry ->> 'author' = 'signalbox' AND entry ->> 'text' GLOB 'Updated instructions: *';

-- A failure now holds its task until it is dismissed. Those that a later chat or a landing had
-- already hidden stay hidden.
UPDATE chats SET digest = json_set(digest, '$.dismissed', json('true'))
    WHERE digest ->> 'lastOutcome' IN ('failed', 'interrupted') AND (
        autopilot IS NULL AND EXISTS (
            SELECT 1 FROM chats AS later
            WHERE later.workspace = chats.workspace AND later.updated_at > chats.updated_at)
        OR EXISTS (
            SELECT 1 FROM workspaces
            WHERE id = chats.workspace AND landed AND files = 0 AND updated_at > chats.updated_at));
