independent: true
packages: [make, git, supervisor, ruby, composer]
setup: |
  mkdir /opt/gems && cd /opt/gems && echo 'puts 1' > tiny.rb
  for v in 1.0 1.2; do
    echo "Gem::Specification.new { |s| s.name = 'tiny'; s.version = '$v'; s.summary = 'x'; s.authors = ['x']; s.files = ['tiny.rb'] }" > tiny.gemspec
    gem build -q tiny.gemspec
  done
  mkdir gems && cp *.gem gems && gem generate_index -q
  systemd-run python3 -m http.server 8808 --bind 127.0.0.1 --directory /opt/gems
