"""`python -m serve` is `dureader serve`."""

from serve.commands.serve import command

if __name__ == "__main__":
    command(prog_name="python -m serve")
