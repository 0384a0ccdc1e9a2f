from fastseg.cli.main import run

run()
