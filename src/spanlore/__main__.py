from spanlore.apps.cli import main

main()
