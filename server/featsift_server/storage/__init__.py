"""All SQL. Each function is one short transaction, or says why it is several."""
