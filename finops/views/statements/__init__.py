"""What a month's statements say. Pages, workbooks, mails and `finops explain` show it."""
