from fairhall._internal.cli.main import main

main()
