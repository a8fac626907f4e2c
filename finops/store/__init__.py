"""The data folder: stored inputs, and the facts and ledgers made from them."""
