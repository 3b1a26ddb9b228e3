ALTER TABLE {{table}} CHANGE COLUMN {{name}} {{column}}
