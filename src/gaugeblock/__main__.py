from gaugeblock.cli import gaugeblock

if __name__ == "__main__":
    gaugeblock()
