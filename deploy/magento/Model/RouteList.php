<?php

declare(strict_types=1);

namespace Storehand\Companion\Model;

use Magento\Framework\Webapi\Authorization;
use Magento\Webapi\Model\Config\Converter;
use Magento\Webapi\Model\ConfigInterface;
use Storehand\Companion\Api\Data\Route;
use Storehand\Companion\Api\RouteListInterface;

class RouteList implements RouteListInterface
{
    public function __construct(
        private readonly ConfigInterface $config,
        private readonly Authorization $authorization,
    ) {
    }

    public function getRoutes(): array
    {
        $routes = [];
        foreach ($this->config->getServices()[Converter::KEY_ROUTES] as $url => $byMethod) {
            foreach ($byMethod as $httpMethod => $route) {
                $resources = array_keys($route[Converter::KEY_ACL_RESOURCES]);
                // A role that holds everything holds `self` too, but such a route acts as a signed-in customer.
                if (!in_array('self', $resources, true) && $this->authorization->isAllowed($resources)) {
                    $routes[] = new Route(
                        $httpMethod,
                        $url,
                        ltrim($route[Converter::KEY_SERVICE][Converter::KEY_SERVICE_CLASS], '\\'),
                        $route[Converter::KEY_SERVICE][Converter::KEY_SERVICE_METHOD],
                        $resources,
                    );
                }
            }
        }
        return $routes;
    }
}
