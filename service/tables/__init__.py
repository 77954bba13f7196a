"""Tables of results for people: on the page, in a terminal, or pasted into a paper."""
