-- One shop of `covey demo`.

-- name: Schema
CREATE TABLE items (item INTEGER PRIMARY KEY, price REAL, rating REAL, section TEXT);
CREATE TABLE days (day INTEGER PRIMARY KEY, date TEXT, temperature REAL);
CREATE TABLE branches (branch INTEGER PRIMARY KEY, floor_area REAL);
CREATE TABLE sales (
  item   INTEGER REFERENCES items,
  day    INTEGER REFERENCES days,
  branch INTEGER REFERENCES branches,
  units  REAL
);

-- name: AddItem
INSERT INTO items VALUES (?1, ?2, ?3, ?4)

-- name: AddDay
INSERT INTO days VALUES (?1, date('2025-01-01', ?1 || ' days'), ?2)

-- name: AddBranch
INSERT INTO branches VALUES (?1, ?2)

-- name: AddSale
INSERT INTO sales VALUES (?1, ?2, ?3, ?4)
