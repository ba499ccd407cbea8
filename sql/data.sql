-- What is asked of an owner's data file, beyond the statements that a job's plan writes.

-- name: Tables
SELECT name
FROM main.sqlite_schema
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
ORDER BY name

-- name: IsKey
-- Whether column ?2 of table ?1 is in its primary key, or refers to another table's.
SELECT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE name = ?2 COLLATE NOCASE AND pk > 0)
    OR EXISTS (SELECT 1 FROM pragma_foreign_key_list(?1) WHERE "from" = ?2 COLLATE NOCASE)
