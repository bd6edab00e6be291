from samr_platform.cli import main

main()
