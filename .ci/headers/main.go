// Headers lists the if and switch statements whose header does more than declare variables for the branch.
// No linter reports an assignment there, and a reader who follows the conditions overlooks it.
//
// It reads the Go files that its arguments name, and exits with 1 if it lists any statement.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
)

func main() {
	flag.Parse()
	files := token.NewFileSet()
	status := 0
	for _, path := range flag.Args() {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			header := headerOf(node)
			if header != nil && !isDeclaration(header) {
				fmt.Printf("%s: move this statement out of the header\n", files.Position(header.Pos()))
				status = 1
			}
		}
	}
	os.Exit(status)
}

func headerOf(node ast.Node) ast.Stmt {
	switch statement := node.(type) {
	case *ast.IfStmt:
		return statement.Init
	case *ast.SwitchStmt:
		return statement.Init
	case *ast.TypeSwitchStmt:
		return statement.Init
	}
	return nil
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}
