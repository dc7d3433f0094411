"""The matchers of Cremer's thesis, with Daugman's and Krichen's as it describes them."""
