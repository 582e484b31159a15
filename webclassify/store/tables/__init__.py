"""The tables, one module for each area. Users read the views, which the migrations define."""
