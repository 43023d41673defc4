from kinelex.cli import main

main()
