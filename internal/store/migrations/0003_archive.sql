-- The logs and reports of the gate's runs. key is a log's id, or a report's candidate.
-- content is gzip, and stands last so that SQLite reads the other columns without it.
CREATE TABLE archive (
    id      {{serial}},
    repo    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    key     TEXT NOT NULL,
    kept_at BIGINT NOT NULL,
    size    BIGINT NOT NULL,
    content {{bytes}} NOT NULL
);
CREATE INDEX archive_by_key ON archive (kind, key);
CREATE INDEX archive_by_repo ON archive (repo, kind, id, size);
CREATE INDEX archive_by_age ON archive (kept_at);
