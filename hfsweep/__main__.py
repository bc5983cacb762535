from hfsweep.cli import main

main()
