module gocuda

go 1.22

require (
	github.com/mattn/go-pointer v0.0.1
	github.com/pkg/errors v0.9.1
	github.com/stretchr/testify v1.10.0
	gorgonia.org/cu v0.9.6
)

require (
	go.yaml.in/yaml/v4 v4.0.0
	gonum.org/v1/gonum v0.15.1
)

require (
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/google/uuid v1.1.1 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)
