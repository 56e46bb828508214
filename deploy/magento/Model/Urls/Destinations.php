<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Urls;

use Magento\Catalog\Api\CategoryRepositoryInterface;
use Magento\Catalog\Api\ProductRepositoryInterface;
use Magento\Cms\Api\PageRepositoryInterface;
use Magento\Cms\Model\ResourceModel\Page as PageResource;
use Magento\Framework\App\Area;
use Magento\Framework\App\AreaList;
use Magento\Framework\App\Route\ConfigInterface;
use Magento\Framework\App\Router\ActionList;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\Data\Urls\Rewrite;
use Storehand\Companion\Model\OptionalModules;

/**
 * Says what the storefront serves at a path. It does not know the routers that extensions add.
 */
class Destinations
{
    public const NOTHING = 'nothing';

    private const FILES = '~^(?:(?:media|static)/|(?:robots\.txt|sitemap[\w-]*\.xml)$)~';

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly StoreManagerInterface $stores,
        private readonly ProductRepositoryInterface $products,
        private readonly CategoryRepositoryInterface $categories,
        private readonly AreaList $areas,
        private readonly ConfigInterface $routes,
        private readonly ActionList $actions,
    ) {
    }

    public function withoutRewrite(string $path, int $storeId): string
    {
        $path = trim($path, '/');
        $segments = explode('/', $path);
        return match (true) {
            $path === '' => 'home',
            (bool) preg_match(self::FILES, $path) => 'file',
            $this->areas->getCodeByFrontName($segments[0]) !== Area::AREA_FRONTEND => 'reserved',
            $this->hasController(...array_slice($segments, 0, 3)) => 'route',
            $this->hasCmsPage($path, $storeId) => 'cms-page',
            default => self::NOTHING,
        };
    }

    /**
     * A disabled product, category or page keeps its rewrite, and answers 404.
     */
    public function isLive(Rewrite $rewrite): bool
    {
        [$id, $storeId] = [$rewrite->getEntityId(), $rewrite->getStoreId()];
        try {
            return match ($rewrite->getEntityType()) {
                'product' => $this->showsProduct($id, $storeId),
                'category' => (bool) $this->categories->get($id, $storeId)->getIsActive(),
                'cms-page' => $this->modules->get(PageRepositoryInterface::class)->getById($id)->isActive(),
                default => true,
            };
        } catch (NoSuchEntityException) {
            return false;
        }
    }

    private function showsProduct(int $id, int $storeId): bool
    {
        $product = $this->products->getById($id, false, $storeId);
        return $product->isVisibleInCatalog()
            && $product->isVisibleInSiteVisibility()
            && in_array($this->stores->getStore($storeId)->getWebsiteId(), $product->getWebsiteIds());
    }

    private function hasController(string $frontName, string $controller = 'index', string $action = 'index'): bool
    {
        foreach ($this->routes->getModulesByFrontName($frontName, Area::AREA_FRONTEND) as $module) {
            if ($this->actions->get($module, '', $controller, $action)) {
                return true;
            }
        }
        return false;
    }

    private function hasCmsPage(string $path, int $storeId): bool
    {
        return $this->modules->has('Magento_Cms')
            && $this->modules->get(PageResource::class)->checkIdentifier($path, $storeId);
    }
}
