#include "server/web/dashboard.h"

#include <httplib.h>

#include "common/base/process.h"
#include "common/tls/secrets.h"
#include "server/web/page.h"

namespace covey {
namespace {

const char* ContentType(std::string_view file) {
  return file.ends_with(".html") ? "text/html; charset=utf-8" : file.ends_with(".css") ? "text/css" : "text/javascript";
}

void Respond(httplib::Response& response, const char* type, const std::function<std::string()>& body) {
  try {
    response.set_content(body(), type);
  } catch (const std::exception& error) {
    response.status = dynamic_cast<const NotAccepted*>(&error) != nullptr ? 401 : 404;
    response.set_content(error.what(), "text/plain; charset=utf-8");
  }
}

}  // namespace

Dashboard::Dashboard(const Sources& sources, std::optional<Address> address)
    : sources_(sources), address_(std::move(address)), server_(std::make_unique<httplib::Server>()) {
  if (!address_) return;
  AddRoutes();
  server_->new_task_queue = [] { return new httplib::ThreadPool(4); };
  // Each connection holds a thread, so none is kept open.
  server_->set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_payload_max_length(0);
  // The library's own choice, SO_REUSEPORT, would let two coordinators share a port.
  server_->set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  const bool is_bound = address_->port == 0 ? (address_->port = server_->bind_to_any_port(address_->host)) > 0
                                            : server_->bind_to_port(address_->host, address_->port);
  if (!is_bound)
    Fail("cannot serve the dashboard on {}; stop what uses that port, or choose another with --dashboard",
         address_->Text());
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  // Before that, a stop would be lost.
  while (!server_->is_running()) std::this_thread::yield();
  LogInfo("the dashboard and /metrics are on " + address_->Text());
}

Dashboard::~Dashboard() { server_->stop(); }

void Dashboard::AddRoutes() {
  using httplib::Request;
  using httplib::Response;
  server_->set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "no-referrer"},
       {"Cache-Control", "no-store"}});
  // This comes before any body is read.
  server_->set_pre_routing_handler([](const Request& request, Response& response) {
    if (request.method == "GET" || request.method == "HEAD") return httplib::Server::HandlerResponse::Unhandled;
    response.status = 405;
    return httplib::Server::HandlerResponse::Handled;
  });
  for (const auto& file : kPageFiles) {
    server_->Get(file.first == "index.html" ? "/" : "/" + std::string(file.first),
                 [&file](const Request&, Response& response) {
                   response.set_content(file.second.data(), file.second.size(), ContentType(file.first));
                 });
  }
  server_->Get("/metrics", [this](const Request&, Response& response) {
    Respond(response, "text/plain; version=0.0.4", [&] { return Metrics(sources_); });
  });
  server_->Get("/overview.json", [this](const Request& request, Response& response) {
    Respond(response, "application/json",
            [&] { return JsonText(OverviewJson(sources_, ViewerOf(request.get_header_value("Authorization")))); });
  });
  server_->Get("/fit.json", [this](const Request& request, Response& response) {
    Respond(response, "application/json", [&] {
      const Member viewer = ViewerOf(request.get_header_value("Authorization"));
      return JsonText(FitPlotsJson(
          JobStore(sources_.store).LoadFit(request.get_param_value("id"), viewer, /*with_totals=*/false).fit()));
    });
  });
}

std::string Dashboard::LogIn(const Member& analyst) {
  if (!address_) Fail("the dashboard is off; restart covey-server without `--dashboard off`");
  const std::string key = Hex(RandomBytes(24));
  const Lock lock(mutex_);
  std::erase_if(logins_, [](const auto& entry) { return entry.second.expires < Clock::now(); });
  logins_[Sha256("Bearer " + key)] = {analyst.key, Clock::now() + limits::kLogin};
  return fmt::format("http://{}/#key={}",
                     (address_->IsEveryInterface() ? Address{"localhost", address_->port} : *address_).Text(), key);
}

Member Dashboard::ViewerOf(const std::string& authorization) {
  const Lock lock(mutex_);
  const auto login = logins_.find(Sha256(authorization));
  if (login == logins_.end() || login->second.expires < Clock::now())
    Fail<NotAccepted>("Run `covey dashboard`, and open the link that it prints.");
  return sources_.store.Find(login->second.member);
}

}  // namespace covey
