"""Tables in text files: finding the layout, sorting the lines and parsing the rows."""
