SET {{setting}}
