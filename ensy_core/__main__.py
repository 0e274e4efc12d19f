from ensy_core.cli import main

main()
