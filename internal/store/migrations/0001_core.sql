-- A table has columns for what is searched, and the rest of each row as JSON in data.
-- Times are Unix milliseconds. repo is owner/name, and epic an id, both in lower case.

CREATE TABLE deliveries (
    id   {{serial}},
    repo TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX deliveries_by_repo ON deliveries (repo, id);

CREATE TABLE texts (
    repo   TEXT NOT NULL,
    source TEXT NOT NULL,
    data   TEXT NOT NULL,
    PRIMARY KEY (repo, source)
);

CREATE TABLE lines (
    repo TEXT NOT NULL,
    key  TEXT NOT NULL,
    epic TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (repo, key)
);
CREATE INDEX lines_by_epic ON lines (repo, epic);

CREATE TABLE requests (
    id         {{serial}},
    repo       TEXT NOT NULL,
    key        TEXT NOT NULL,
    number     BIGINT NOT NULL,
    epic       TEXT NOT NULL,
    state      TEXT NOT NULL,
    open       INTEGER NOT NULL,
    unanswered INTEGER NOT NULL,
    unfiled    INTEGER NOT NULL,
    decided_at BIGINT NOT NULL,
    data       TEXT NOT NULL,
    UNIQUE (repo, key)
);
CREATE INDEX requests_by_pull ON requests (repo, number, id);
CREATE INDEX requests_by_epic ON requests (repo, epic, id);
CREATE INDEX requests_open ON requests (repo, id) WHERE open = 1;
CREATE INDEX requests_unanswered ON requests (repo, id) WHERE unanswered = 1;
CREATE INDEX requests_unfiled ON requests (repo, id) WHERE unfiled = 1;

CREATE TABLE notices (
    id     {{serial}},
    repo   TEXT NOT NULL,
    key    TEXT NOT NULL,
    unsent INTEGER NOT NULL,
    data   TEXT NOT NULL,
    UNIQUE (repo, key)
);
CREATE INDEX notices_unsent ON notices (repo, id) WHERE unsent = 1;

CREATE TABLE epics (
    repo       TEXT NOT NULL,
    epic       TEXT NOT NULL,
    state      TEXT NOT NULL,
    active     INTEGER NOT NULL,
    changed_at BIGINT NOT NULL,
    data       TEXT NOT NULL,
    PRIMARY KEY (repo, epic)
);
CREATE INDEX epics_active ON epics (repo, epic) WHERE active = 1;
CREATE INDEX epics_by_change ON epics (changed_at);

CREATE TABLE events (
    id   {{serial}},
    repo TEXT NOT NULL,
    epic TEXT NOT NULL,
    at   BIGINT NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX events_by_repo ON events (repo, id);
CREATE INDEX events_by_epic ON events (repo, epic, id);

CREATE TABLE memos (
    repo TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (repo, name)
);
CREATE INDEX memos_by_name ON memos (name);
