"""The journal against the records and the tables. These import nothing of Fairhall's, and yield what is wrong."""
