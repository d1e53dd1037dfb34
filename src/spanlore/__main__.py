from spanlore.cli import main

main()
