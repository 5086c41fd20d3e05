"""What people see. A view returns blocks of plain text, which `terminal` or `notebook` then draws safely."""
