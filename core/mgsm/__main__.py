from mgsm.cli import main

main()
