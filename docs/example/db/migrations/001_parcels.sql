CREATE TABLE parcel (id integer PRIMARY KEY, carrier text NOT NULL);
