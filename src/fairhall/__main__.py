from fairhall.cli.main import main

main()
