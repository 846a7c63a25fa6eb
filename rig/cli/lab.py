import typer

app = typer.Typer()


def bench():
    pass


def sweep():
    pass


def doctor():
    pass
