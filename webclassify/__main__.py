from webclassify.cli import main

main()
