-- +goose Up
-- Retention removes requests out of order, and leaves an entry in this state for each.
CREATE INDEX journal_pruned ON journal (request) WHERE state = 'pruned';
