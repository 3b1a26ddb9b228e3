-- An index may not call convert_to. With its backslashes doubled, a text decodes to its own bytes.
sha256(decode(replace({{column}}, chr(92), repeat(chr(92), 2)), 'escape'))
