"""The only code that changes state. Views, the API, tasks and commands all call it."""
