-- Every list that the dashboard shows is a short walk along one of these, however long the history.
CREATE INDEX epics_done ON epics (changed_at) WHERE active = 0;
CREATE INDEX epics_done_by_repo ON epics (repo, changed_at) WHERE active = 0;
CREATE INDEX epics_done_by_state ON epics (state, changed_at) WHERE active = 0;
CREATE INDEX epics_done_by_repo_state ON epics (repo, state, changed_at) WHERE active = 0;
CREATE INDEX requests_landed ON requests (decided_at) WHERE state = 'landed';
CREATE INDEX requests_landed_by_repo ON requests (repo, decided_at) WHERE state = 'landed';
CREATE INDEX events_alerts ON events (at) WHERE kind IN ('unrecorded', 'main-red', 'repo-resumed');

-- When pruning first found the delivery waiting; 0 until then.
ALTER TABLE deliveries ADD COLUMN noticed_at BIGINT NOT NULL DEFAULT 0;
