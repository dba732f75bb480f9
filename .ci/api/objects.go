package main

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

func printObject(object types.Object) {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		fmt.Printf("const %s %s = %s\n", name, text(object.Type()), object.Val().ExactString())
	case *types.Var:
		fmt.Printf("var %s %s\n", name, text(object.Type()))
	case *types.Func:
		fmt.Printf("func %s%s\n", name, signature(object.Type()))
	case *types.TypeName:
		printType(object.Type())
	}
}

func printType(t types.Type) {
	name := text(t)
	if alias, ok := t.(*types.Alias); ok {
		fmt.Printf("type %s = %s\n", name, text(alias.Rhs()))
	}
	equality := "comparable"
	if !types.Comparable(t) {
		equality = "not comparable"
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		fmt.Printf("type %s struct, %s\n", name, equality)
		printFields(t, u)
	case *types.Interface:
		// A method more, even a hidden one, breaks every implementation.
		fmt.Printf("type %s interface of %d methods\n", name, u.NumMethods())
	default:
		fmt.Printf("type %s %s, %s\n", name, text(u), equality)
	}

	ofValue := types.NewMethodSet(t)
	printMethods(t, ofValue, new(types.MethodSet))
	printMethods(types.NewPointer(t), types.NewMethodSet(types.NewPointer(t)), ofValue)
}

// printFields keeps their order, on which conversions and unkeyed literals rest.
// It includes those promoted from hidden fields, which no other line would show.
func printFields(outer types.Type, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if field.Exported() {
			line := fmt.Sprintf("field %s.%s %s", text(outer), field.Name(), text(field.Type()))
			if field.Embedded() {
				line += ", embedded"
			}
			fmt.Println(strings.TrimSpace(line + " " + s.Tag(i)))
		} else if field.Embedded() {
			t := field.Type()
			if pointer, ok := t.(*types.Pointer); ok {
				t = pointer.Elem()
			}
			if inner, ok := t.Underlying().(*types.Struct); ok {
				printFields(outer, inner)
			}
		}
	}
}

func printMethods(receiver types.Type, methods, except *types.MethodSet) {
	for selection := range methods.Methods() {
		if m := selection.Obj(); m.Exported() && except.Lookup(nil, m.Name()) == nil {
			fmt.Printf("method (%s) %s%s\n", text(receiver), m.Name(), signature(m.Type()))
		}
	}
}

func signature(t types.Type) string { return strings.TrimPrefix(text(t), "func") }

func text(t types.Type) string { return types.TypeString(unnamed(t), (*types.Package).Name) }

// unnamed drops the names of a function's parameters, which are free to change.
func unnamed(t types.Type) types.Type {
	s, ok := t.(*types.Signature)
	if !ok || s.TypeParams().Len() > 0 {
		return t
	}
	strip := func(list *types.Tuple) *types.Tuple {
		var stripped []*types.Var
		for v := range list.Variables() {
			stripped = append(stripped, types.NewParam(token.NoPos, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(stripped...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}
