from fastseg.cli.main import app

app(prog_name="fastseg")
