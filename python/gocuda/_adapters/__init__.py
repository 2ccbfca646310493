"""Hand-written base classes of the generated twins, which a family names in its ``Base``.

An adapter turns Python objects among the arguments into hidden parameters, since the engine takes only numbers and
text. It also adds those of stock's methods that neither get nor set one parameter.
"""
