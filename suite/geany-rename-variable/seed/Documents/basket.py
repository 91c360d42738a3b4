prices = [4.5, 12.0, 7.25]

tally = 0
for price in prices:
    tally += price

print("To pay:", tally)
