"""From a file as people have it to a `Table`.

    source (bytes, unpacked) → text → layout → parse → columns → tidy

Spreadsheets and ARFF become delimited text first, so every format shares the later steps. This is
the only package that imports pandas, which the window loads in the background.
"""
