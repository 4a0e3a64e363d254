# For tools/test_packaging.py, on a board that has the library and nothing else.

from nisps import MLP, Adam, Dataset, Mapper, Trainer

data = Dataset(2, 1, capacity=4)
for a, b in (0, 0), (0, 1), (1, 0), (1, 1):
    data.add((a, b), (a ^ b,))
print(Trainer(MLP((2, 8, 1)), Adam(0.05)).fit(data, epochs=300), len(Mapper(2, 4).output))
