<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Urls;

use Magento\Cms\Model\Page;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Store\Model\ScopeInterface;
use Magento\Store\Model\StoreManagerInterface;
use Magento\UrlRewrite\Helper\UrlRewrite as PathRules;
use Magento\UrlRewrite\Model\UrlPersistInterface;
use Magento\UrlRewrite\Model\UrlRewrite;
use Storehand\Companion\Api\RedirectsInterface;
use Storehand\Companion\Model\Content\CachedPages;
use Storehand\Companion\Model\Content\Tables;
use Storehand\Companion\Model\OptionalModules;

/**
 * After a commit, Magento's model follows the target to clean its cache, and never returns from a loop.
 */
class Redirects implements RedirectsInterface
{
    private const CUSTOM = 'custom';
    // What the columns hold without cutting it, and what is safe in a Location header.
    private const STORABLE = '/^[\x20-\x7E\x{A0}-\x{FFFF}]{0,255}$/uD';

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly StoreManagerInterface $stores,
        private readonly ScopeConfigInterface $config,
        private readonly Tables $tables,
        private readonly Tracer $tracer,
        private readonly CachedPages $cachedPages,
    ) {
    }

    public function create(
        int $storeId,
        string $requestPath,
        string $targetPath,
        int $redirectType,
        ?string $description = null,
    ): int {
        if (!isset($this->stores->getStores()[$storeId])) {
            throw new InputException(__('There is no store view %1.', $storeId));
        }
        if (!in_array($redirectType, [301, 302], true)) {
            throw new InputException(__('A redirect is of the type 301 or 302.'));
        }
        $this->checkTexts($requestPath, $targetPath, (string) $description);
        $this->modules->get(PathRules::class)->validateRequestPath($requestPath);
        $redirect = $this->modules->create(UrlRewrite::class)->addData([
            'entity_type' => self::CUSTOM,
            'store_id' => $storeId,
            'request_path' => $requestPath,
            'target_path' => $targetPath,
            'redirect_type' => $redirectType,
            'description' => $description,
        ]);
        // Traced once it is saved, so that the database's collation decides which paths are the same.
        $this->tables->inTransaction(function () use ($redirect): void {
            $redirect->save();
            if ($this->loops($redirect)) {
                throw new InputException(__('The redirect would send shoppers round in a loop.'));
            }
        });
        $this->forgetNotFoundPages($storeId);
        return (int) $redirect->getId();
    }

    public function delete(int $id): bool
    {
        $redirect = $this->modules->create(UrlRewrite::class)->load($id);
        if (!$redirect->getId()) {
            throw NoSuchEntityException::singleField('id', $id);
        }
        if ($redirect->getEntityType() !== self::CUSTOM || !$redirect->getRedirectType()) {
            throw new InputException(__('The URL rewrite %1 is not a custom redirect.', $id));
        }
        if ($this->loops($redirect)) {
            $this->modules->get(UrlPersistInterface::class)->deleteByData(['url_rewrite_id' => $id]);
        } else {
            $redirect->delete();
        }
        return true;
    }

    private function checkTexts(string $requestPath, string $targetPath, string $description): void
    {
        if (trim($requestPath, '/ ') === '' || $targetPath === '') {
            throw new InputException(__('A redirect needs a path other than the home page, and a target.'));
        }
        foreach ([$requestPath, $targetPath, $description] as $text) {
            if (!preg_match(self::STORABLE, $text)) {
                throw new InputException(
                    __('A path or description is one line of at most 255 characters, without emoji.')
                );
            }
        }
    }

    /**
     * @param UrlRewrite $redirect
     */
    private function loops(object $redirect): bool
    {
        $trace = $this->tracer->trace((int) $redirect->getStoreId(), (string) $redirect->getTargetPath());
        return $trace->getEnding() === Tracer::LOOP;
    }

    /**
     * Magento 2.4.4 keeps a 404 in the full-page cache, where it would hide the new redirect.
     */
    private function forgetNotFoundPages(int $storeId): void
    {
        if (!$this->modules->has('Magento_Cms')) {
            return;
        }
        $setting = (string) $this->config->getValue('web/default/cms_no_route', ScopeInterface::SCOPE_STORE, $storeId);
        $page = $this->modules->create(Page::class)->setStoreId($storeId)->load(explode('|', $setting)[0]);
        if ($page->getId()) {
            $this->cachedPages->forget($page);
        }
    }
}
