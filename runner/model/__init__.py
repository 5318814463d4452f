"""From a document to a `System`: flattening, rates, shapes and gates."""
