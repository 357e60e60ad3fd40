"""The recommenders' algorithms, one module each. Data frames in, rankings out; no Django.

Each has `train(training, **settings)`, which gives named arrays, and
`score(arrays, taste)`, which gives a score for every item. `model.py` is the way in.
"""
